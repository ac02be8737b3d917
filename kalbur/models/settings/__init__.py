"""Each model's settings. They stand apart from the models so that reading a config imports no solver."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """A table of the config. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
