"""The screens that fill the window, and the dialogs over them."""
