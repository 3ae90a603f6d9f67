"""The mistakes that are made in a training step."""

from reglab.checks import Mistake

NO_STEP = Mistake("no step", "Gradients alone change nothing: the optimizer has to take a step.")
NO_MOVE = Mistake(
    "stepped without gradients",
    "When the optimizer stepped, there were no gradients. Compute them first, and do not clear "
    "them in between.",
)
OWN_UPDATE = Mistake(
    "optimizer bypassed", "Use the optimizer that you were given. It holds the rate and the state."
)
MANY_STEPS = Mistake(
    "more than one step", "One call is one step, on the whole of X and the whole loss."
)
NO_PENALTY = Mistake(
    "penalty has no effect",
    "The step follows the cross-entropy alone. The penalty must be part of the loss before "
    "`backward()`, and still be a tensor with its gradient.",
)
NO_DATA = Mistake("cross-entropy has no effect", "The step follows the penalty alone.")
SUBTRACTED = Mistake("penalty subtracted", "Subtracting a penalty rewards large weights.")
RESCALED = Mistake(
    "penalty rescaled",
    "You used the other convention: some lessons divide the penalty by the batch size, or multiply "
    "it by a strength here. `penalty(model)` already holds its strength.",
)
SUMMED_LOSS = Mistake(
    "cross-entropy summed", "Use the mean over the rows, or the batch size changes the balance."
)
UPHILL = Mistake("uphill", "The optimizer lowers what it is given, so do not negate the loss.")
STEP_SIZE = Mistake(
    "whole loss rescaled",
    "The direction is right and the size is not. Do not scale, clip or repeat.",
)
SOFTMAX_TWICE = Mistake(
    "softmax before cross-entropy",
    "PyTorch's cross-entropy takes raw scores and applies softmax itself.",
)
NLL_ON_SCORES = Mistake(
    "likelihood loss on raw scores",
    "`nll_loss` expects log-probabilities; the model gives raw scores.",
)
OTHER_LOSS = Mistake(
    "another loss", "The step does not follow the mean cross-entropy over all of X."
)
OTHER_PENALTY = Mistake(
    "another penalty", "Use the `penalty` argument as it is, not one of your own."
)
PILED_UP = Mistake(
    "gradients pile up", "`backward()` adds to the last call's gradients. Clear them."
)
EVAL_STEP = Mistake("trains in eval mode", "In eval mode dropout is off, so it would never act.")
PENALTY_CALL = Mistake(
    "penalty misused", "`penalty` is a function, and its one argument is the model."
)
LOSS_CLASS = Mistake(
    "loss class called as a function",
    "`nn.CrossEntropyLoss` is a class: make an instance and call that, or use the function in `F`.",
)
LOSS_ARGUMENTS = Mistake(
    "wrong arguments to the loss",
    "Cross-entropy takes the raw scores first, then the integer labels.",
)
NO_GRAPH = Mistake(
    "loss without a graph", "`backward()` needs the loss tensor itself, with gradients on."
)
FLOORED_LOG = Mistake(
    "log of softmax with a floor",
    "An epsilon or a clamp inside the log removes the gradient of the rows that are most wrong. "
    "Give the raw scores to PyTorch's cross-entropy.",
)
ONE_ROW = Mistake("one row mishandled", "X can have one row. A bare `squeeze()` drops that axis.")
STATE_RESET = Mistake(
    "optimizer state cleared",
    "Momentum and Adam's averages must last from step to step. Clear only the gradients.",
)
STEP_ERRORS = {
    "'function'": PENALTY_CALL,
    "no attribute 'parameters'": PENALTY_CALL,
    "penalty()": PENALTY_CALL,
    "Boolean value of Tensor": LOSS_CLASS,
    "does not require grad": NO_GRAPH,
    "no attribute 'backward'": NO_GRAPH,
    "arget": LOSS_ARGUMENTS,
    "expected scalar type": LOSS_ARGUMENTS,
}
