# Sourced by .ci/run: puts a working Quarto on PATH, from conda-forge if there is none.
if [ -z "$(quarto --version 2>/dev/null)" ]; then
    quarto_env="${QUARTO_ENV:-${XDG_CACHE_HOME:-$HOME/.cache}/reporter-ci/quarto}"
    [ -x "$quarto_env/bin/quarto" ] || micromamba create --quiet --yes --prefix "$quarto_env" --channel conda-forge quarto
    # conda-forge's Quarto finds Pandoc, Deno and Typst through variables that activation sets. A launcher sets them for
    # Quarto alone, so that the rest of the environment stays off PATH.
    quarto_launcher="$(mktemp -d)"
    cat >"$quarto_launcher/quarto" <<LAUNCHER
#!/bin/sh
for script in "$quarto_env"/etc/conda/activate.d/*deno*.sh "$quarto_env"/etc/conda/activate.d/quarto*.sh; do . "\$script"; done
exec "$quarto_env/bin/quarto" "\$@"
LAUNCHER
    chmod +x "$quarto_launcher/quarto"
    export PATH="$quarto_launcher:$PATH"
fi
