"""The names by which compiled parts find each other, and Python finds them."""

SHARED = "shared_"  # starts each of them

# In a core: the table of threaded code, a handler that notes each instruction, and where it does so.
HANDLERS, SURVEYOR, SURVEY = (SHARED + name for name in ("handlers", "surveyor", "survey"))
# In a translation: the function that joins it to a core's table.
INSTALL = SHARED + "install"
