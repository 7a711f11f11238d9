"""A synthetic submission: a blank."""


def single_model(data):
    raise NotImplementedError


def multilevel_model(data):
    raise NotImplementedError


which_tanks_shrink = None
