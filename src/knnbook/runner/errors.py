"""The error of the command line and the build."""


class BuildError(Exception):
    """A fault that the user can mend; shown without a traceback."""


OLD_BOOK = (
    "This book's folder was written by an older knnbook, whose notebooks do not run with this one. "
    "Nothing in it has been changed. Run `knnbook build NEW-FOLDER`, and copy your own notebooks, "
    "claims and recorded tables there."
)
