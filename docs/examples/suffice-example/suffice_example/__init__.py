import suffice
from suffice_example.log_loss import LogLossReduction
from suffice_example.low_entropy import LowEntropy


@suffice.hookimpl
def suffice_plugin() -> suffice.Plugin:
    return suffice.Plugin(api=1, utilities={"log_loss": LogLossReduction}, stopping={"low_entropy": LowEntropy})
