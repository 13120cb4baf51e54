"""Example subjects. They share no code with the kinds that judge them."""
