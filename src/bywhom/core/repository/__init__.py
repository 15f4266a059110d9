"""What a team does with its repository as a whole: the first day, a digest, and a check of each change."""
