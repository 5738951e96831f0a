"""Tables about images, in any form that people save them."""
