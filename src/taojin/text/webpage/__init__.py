"""The main text of a web page: parse it, cut it into blocks, and let a small model choose among them."""
