"""What our networks are told about a position. `layout` names the items, and `seats` writes them.

`out` is all four seats' rows in one flat array, `stride` apart, and `at` is where one row begins.
Two habits here are for the compiled code's speed. A flag of 0 or 1 is multiplied, where a branch
could not be predicted. A mask such as `& 63` on an index changes no value: it shows the compiler
that the index is not negative, which saves its checks.
"""
