# Sourced by .ci/run: Chromium and Firefox for the browser tests, axe-core for their accessibility check, and Poppler to read PDFs.
browser_packages=""
command -v chromium >/dev/null || browser_packages="chromium"
command -v firefox-esr >/dev/null || browser_packages="$browser_packages firefox-esr"
command -v npm >/dev/null || browser_packages="$browser_packages npm"
command -v pdftotext >/dev/null || browser_packages="$browser_packages poppler-utils"
if [ -n "$browser_packages" ]; then
    as_root="$([ "$(id -u)" = 0 ] || echo sudo)"
    $as_root apt-get update -qq
    $as_root apt-get install -y -qq --no-install-recommends $browser_packages
fi
axe_folder="${XDG_CACHE_HOME:-$HOME/.cache}/reporter-ci/axe"
export AXE_CORE="$axe_folder/node_modules/axe-core/axe.min.js"
[ -f "$AXE_CORE" ] || npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$axe_folder" axe-core@4
