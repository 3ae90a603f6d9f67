"""The mistakes that are made in measuring a model."""

from reglab.checks import Mistake

NO_ABS = Mistake("signs kept", "Negative values cancel positive ones. A norm counts sizes only.")
LATE_ABS = Mistake(
    "summed too early", "The values were added while they still had signs. Treat each one first."
)
MEAN = Mistake(
    "mean, not sum",
    "You used the other convention: some lessons average. Here the terms are added up, so that "
    "each weight feels the same pull however large the model is.",
)
SQUARED_L1 = Mistake("L1 squared", "Nothing is squared in the L1 norm.")
ROOT_OF_L1 = Mistake("root of L1", "A root goes with squares, and only the L2 norm has both.")
OTHER_NORM = Mistake("the other norm", "L1 is made of absolute values, and L2 of squares.")
MATRIX_NORM = Mistake(
    "matrix norm",
    "On a 2-D tensor, `linalg.norm` with an order means a matrix norm (the largest column sum, or "
    "the largest singular value). Treat the weights as one long list of numbers.",
)
NO_ROOT = Mistake(
    "root left out",
    "You used the other convention: many lessons say 'L2' for the sum of squares. "
    "The norm is a length, so it ends with a square root.",
)
EARLY_ROOT = Mistake(
    "root of each square", "A root undoes its own square. Take one root, after all the adding."
)
TENSOR_NORMS = Mistake(
    "sum of tensor norms",
    "Each tensor got a root of its own, and lengths do not add up like that. "
    "Pool the squares of the whole model.",
)
UNSQUARED = Mistake(
    "root taken for ridge",
    "You used the other convention: some lessons call the L2 norm itself ridge or weight decay. "
    "Ridge has no root, which is what makes its pull proportional to the weight.",
)
NO_HALF = Mistake(
    "half left out",
    "You used the other convention. Here the penalty is halved, so that `strength` means the same "
    "as an optimizer's `weight_decay`.",
)
NO_STRENGTH = Mistake("strength unused", "The result does not follow the `strength` argument.")
STRENGTH_MISPLACED = Mistake(
    "strength misplaced", "The penalty is proportional to `strength`. Check brackets and operators."
)
NO_BIASES = Mistake(
    "biases left out",
    "You used the other convention: many lessons leave biases out. Here every parameter counts.",
)
ONE_PART = Mistake(
    "part of the model only",
    "Only the first or last part of the model counted. Look for a `return` inside the loop, a "
    "total that is overwritten, or a layer picked by hand.",
)
STRUCTURE = Mistake(
    "assumes a layout",
    "Models can be nested, and not only Linear layers have parameters. "
    "Ask the model itself for all of them.",
)
REPEATED = Mistake(
    "counted more than once", "A module's `parameters()` already includes those of all its parts."
)
SHARED_TWICE = Mistake(
    "shared weight counted twice",
    "Two layers can share one parameter. The whole model's `parameters()` lists it once.",
)
BUFFERS = Mistake(
    "buffers counted",
    "`state_dict()` also holds buffers, such as running means. They do not count.",
)
NOT_SCALAR = Mistake("not one number", "Reduce each tensor to one number before combining them.")
PLAIN_NUMBER = Mistake(
    "plain number",
    "`.item()`, `float()` and `math` give a plain number. Added to a loss, it changes what is "
    "printed and trains nothing. Stay with tensors.",
)
DETACHED = Mistake(
    "no gradient",
    "The value is cut off from the parameters, so training would ignore it. `.data`, `.detach()`, "
    "`no_grad`, `state_dict()`, NumPy and `torch.tensor(...)` all do that.",
)
BENT_GRADIENT = Mistake(
    "partly detached", "The value is right, but part of the formula is hidden from autograd."
)
NAN_AT_ZERO = Mistake(
    "NaN gradient at zero",
    "A square root has no finite slope at 0, and single weights and whole bias vectors are often "
    "0. Take no root of a single value, a single tensor or a running total.",
)
CHANGES_MODEL = Mistake(
    "changes the model",
    "Measuring should leave the model alone: no in-place operation (its name ends in `_`) on a "
    "parameter, no change of mode, and no `backward()` or `zero_grad()`, which are the training "
    "step's job.",
)
STALE = Mistake("remembers earlier calls", "Start from nothing on each call: the weights move.")
INTEGER_TOTAL = Mistake(
    "integer total", "A tensor made from `0` holds integers; it cannot take floats."
)
L1_LOSS = Mistake("loss class as a norm", "A loss class compares two tensors. A norm looks at one.")
NOT_TENSORS = Mistake(
    "not looping over tensors",
    "`parameters()` yields tensors one at a time, and `named_parameters()` yields (name, tensor) "
    "pairs. Neither is a tensor itself.",
)
UNEQUAL_SHAPES = Mistake(
    "shapes differ", "The parameters have different shapes. Flatten or reduce each before joining."
)
MODEL_ERRORS = {
    "can't be cast to the desired output type": INTEGER_TOTAL,
    "argument: 'target'": L1_LOSS,
    "leaf Variable that requires grad": CHANGES_MODEL,
    "backward through the graph a second time": CHANGES_MODEL,
    "Can't call numpy()": DETACHED,
    "no attribute 'weight'": STRUCTURE,
    "no attribute 'bias'": STRUCTURE,
    "'Nested' object": STRUCTURE,
    "'tuple' object": NOT_TENSORS,
    "generator": NOT_TENSORS,
    "same number of dimensions": UNEQUAL_SHAPES,
    "to be equal size": UNEQUAL_SHAPES,
    "must match the size": UNEQUAL_SHAPES,
}
