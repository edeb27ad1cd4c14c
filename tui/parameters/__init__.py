"""The form for presets and parameters."""

from tui.parameters.form import ParameterForm

__all__ = ["ParameterForm"]
