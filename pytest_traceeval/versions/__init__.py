"""Running a subject from another version of its repository, in a copy outside the working tree."""
