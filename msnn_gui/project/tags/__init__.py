"""Tags and stars: what the person says about images, and the suggestions that are learnt from it."""
