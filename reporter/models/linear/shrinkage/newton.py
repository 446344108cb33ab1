"""Penalised logistic and multinomial regression by proximal Newton steps.

Two classes have one output, the log odds of the event. More classes have one output each, as in glmnet. Each class
takes its step from its own block of the Hessian, which is reused for as long as it serves; Anderson acceleration
makes up for what the blocks leave out. Arrays are written as loops because these compile several times faster.
"""

import numpy as np

from reporter.models.linear.shrinkage.descent import FEWEST_STEPS, SATURATED, descend, kernel, overfits

MEMORY = 5


@kernel
def _assign(target: np.ndarray, source: np.ndarray) -> None:
    for k in range(len(target)):
        for j in range(target.shape[1]):
            target[k, j] = source[k, j]


@kernel
def _evaluate(z: np.ndarray, target: np.ndarray, weights: np.ndarray, b: np.ndarray, fitted: np.ndarray) -> float:
    """The weighted mean log loss. Leaves the probabilities in `fitted`."""
    outputs, rows = target.shape
    if outputs == 1:
        np.dot(b[0], z, fitted[0])
    else:
        np.dot(b, z, fitted)
    loss = 0.0
    for i in range(rows):
        top = 0.0 if outputs == 1 else fitted[0, i]
        for k in range(outputs):
            top = max(top, fitted[k, i])
        total, observed = (np.exp(-top) if outputs == 1 else 0.0), 0.0
        for k in range(outputs):
            observed += target[k, i] * fitted[k, i]
            fitted[k, i] = np.exp(fitted[k, i] - top)
            total += fitted[k, i]
        for k in range(outputs):
            fitted[k, i] /= total
        loss += weights[i] * (top + np.log(total) - observed)
    return loss


@kernel
def _penalty(b: np.ndarray, l1: np.ndarray, l2: float) -> float:
    total = 0.0
    for k in range(len(b)):
        for j in range(1, len(l1)):
            total += l1[j] * abs(b[k, j]) + l2 * b[k, j] ** 2 / 2
    return total


@kernel
def _curvature(
    z: np.ndarray, weights: np.ndarray, fitted: np.ndarray, working: np.ndarray, diagonal: np.ndarray, gram: np.ndarray
) -> None:
    """Each class's working weights and Hessian diagonal, and its whole block if `gram` has room for it."""
    outputs, rows = fitted.shape
    # Classes that step at once overshoot, since each ignores the others' moves.
    caution = 1.0 if outputs == 1 else max(1.25, outputs / (outputs - 1))
    weighted = np.empty((gram.shape[1], rows))
    for k in range(outputs):
        for i in range(rows):
            working[k, i] = caution * weights[i] * max(fitted[k, i] * (1 - fitted[k, i]), 1e-7)
        for j in range(len(z)):
            total = 0.0
            for i in range(rows):
                total += working[k, i] * z[j, i] ** 2
            diagonal[k, j] = total
        for j in range(len(weighted)):
            for i in range(rows):
                weighted[j, i] = working[k, i] * z[j, i]
        if len(weighted):
            np.dot(weighted, z.T, gram[k])


@kernel
def _recentre(b: np.ndarray, l1: np.ndarray, l2: float) -> None:
    """Shifting a term in every class changes no probability, so shift each as far as lowers its penalty."""
    for j in range(1, len(l1)):
        pull, zeros = 0.0, 0
        for k in range(len(b)):
            pull += l1[j] * np.sign(b[k, j]) + l2 * b[k, j]
            zeros += b[k, j] == 0
        excess = abs(pull) - l1[j] * zeros
        if excess <= 1e-9 * l1[j]:
            continue
        sign, shift = np.sign(pull), excess / (l2 * len(b))
        for k in range(len(b)):
            if l1[j] > 0 and sign * b[k, j] > 0:
                shift = min(shift, sign * b[k, j])
        for k in range(len(b)):
            b[k, j] -= sign * shift


@kernel
def _accelerate(results: np.ndarray, steps: np.ndarray, count: int, b: np.ndarray) -> None:
    """Anderson acceleration: sets `b` to the mix of the remembered results whose steps cancel best."""
    latest, used = (count - 1) % MEMORY, min(count, MEMORY)
    gram, gradient, diagonal, mix = np.zeros((used, used)), np.zeros(used), np.zeros(used), np.zeros(used)
    last, size = steps[latest], 0.0
    for i in range(len(last)):
        size += last[i] ** 2
    for r in range(used):
        for i in range(len(last)):
            gradient[r] += (last[i] - steps[r, i]) * last[i]
        for s in range(used):
            total = 0.0
            for i in range(len(last)):
                total += (last[i] - steps[r, i]) * (last[i] - steps[s, i])
            gram[r, s] = total
        diagonal[r] = gram[r, r]
    descend(gram, gradient, np.zeros(0), diagonal, mix, np.zeros(used), 0.0, np.full(used, -1), size * 1e-7, 300)
    flat = b.ravel()
    for r in range(used):
        for i in range(len(flat)):
            flat[i] += mix[r] * (results[r, i] - results[latest, i])


@kernel
def _step(
    z: np.ndarray,
    residual: np.ndarray,
    working: np.ndarray,
    diagonal: np.ndarray,
    gram: np.ndarray,
    b: np.ndarray,
    l1: np.ndarray,
    l2: float,
    order: np.ndarray,
    tolerance: float,
) -> None:
    """Moves `b` to the minimum of each class's penalised quadratic approximation."""
    if not gram.shape[1]:
        for k in range(len(b)):
            descend(z, residual[k], working[k], diagonal[k], b[k], l1, l2, order[k], tolerance, 8)
        return
    gradient = np.empty_like(b)
    if len(b) == 1:
        np.dot(z, residual[0], gradient[0])
    else:
        np.dot(residual, z.T, gradient)
    for k in range(len(b)):
        descend(gram[k], gradient[k], np.zeros(0), diagonal[k], b[k], l1, l2, order[k], tolerance, 2000)


@kernel
def _solve(
    z: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    b: np.ndarray,
    l1: np.ndarray,
    l2: float,
    hessian: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    order: np.ndarray,
    tolerance: float,
    iterations: int,
) -> float:
    """Minimises the penalised loss in place, and returns the loss.

    `hessian` ends with its age: the loss when it was computed, and the extra steps that it has cost since.
    """
    working, diagonal, gram, age = hessian
    outputs, terms = b.shape
    fitted, anchor, plain = np.empty_like(target), b.copy(), b.copy()
    results, steps = np.empty((MEMORY, b.size)), np.empty((MEMORY, b.size))
    patience = max(4 if outputs == 1 else 12, gram.shape[1] // 5)
    lowest, count = np.inf, 0
    for _ in range(iterations):
        loss = _evaluate(z, target, weights, b, fitted)
        objective = loss + _penalty(b, l1, l2)
        if not objective <= lowest + 1e-14:
            # Fall back from an accelerated step to the plain one, and from a plain step to half of it.
            if count < 2:
                age[1] = patience
                for k in range(outputs):
                    for j in range(terms):
                        plain[k, j] = (plain[k, j] + anchor[k, j]) / 2
            _assign(b, plain)
            count = 0
            continue
        lowest = objective
        _assign(anchor, b)
        if age[1] >= patience or abs(loss - age[0]) > 0.15 * loss:
            _curvature(z, weights, fitted, working, diagonal, gram)
            age[0], age[1], count = loss, 0, 0
        for k in range(outputs):
            for i in range(len(weights)):
                fitted[k, i] = weights[i] * (target[k, i] - fitted[k, i])
        _step(z, fitted, working, diagonal, gram, b, l1, l2, order, tolerance / 10)
        if outputs > 1:
            _recentre(b, l1, l2)
        largest = 0.0
        for k in range(outputs):
            for j in range(terms):
                step = (b[k, j] - anchor[k, j]) * np.sqrt(diagonal[k, j])
                results[count % MEMORY, k * terms + j], steps[count % MEMORY, k * terms + j] = b[k, j], step
                largest = max(largest, step * step)
        if largest < tolerance:
            _assign(anchor, b)
            break
        _assign(plain, b)
        count += 1
        age[1] += 1
        if count > 1:
            _accelerate(results, steps, count, b)
    _assign(b, anchor)
    return lowest - _penalty(b, l1, l2)


@kernel
def logistic_path(
    z: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    b: np.ndarray,
    l1: np.ndarray,
    l2: np.ndarray,
    momentum: float,
    with_gram: bool,
    tolerance: float,
    iterations: int,
    least_gain: float,
    term_cost: float,
) -> np.ndarray:
    """The solution at each row of `l1` and `l2`. Each starts from the last, carried on by `momentum` of its move.

    A positive `least_gain` ends the path as glmnet does, when the share of deviance explained grows by less. A
    positive `term_cost` ends it once the mean deviance + term_cost × terms has turned up.
    """
    outputs, terms = b.shape
    path = np.zeros((len(l2), outputs, terms))
    side = terms if with_gram else 0
    hessian = (np.empty_like(target), np.empty_like(b), np.empty((outputs, side, side)), np.zeros(2))
    order = np.full((outputs, terms), -1)
    criterion = np.zeros(len(l2))
    null = previous = _evaluate(z, target, weights, b, np.empty_like(target))
    for step in range(len(l2)):
        loss = _solve(z, target, weights, b, l1[step], l2[step], hessian, order, tolerance, iterations)
        _assign(path[step], b)
        criterion[step] = 2 * loss
        for k in range(outputs):
            for j in range(terms):
                criterion[step] += term_cost * (b[k, j] != 0)
                ahead = b[k, j] + momentum * (b[k, j] - path[max(step - 1, 0), k, j])
                b[k, j] = ahead if ahead * b[k, j] > 0 else 0.0
        finished = step + 1 >= FEWEST_STEPS and (previous - loss < least_gain * null or 1 - loss / null > SATURATED)
        if (least_gain > 0 and finished) or (term_cost > 0 and overfits(criterion, step)):
            return path[: step + 1]
        previous = loss
    return path
