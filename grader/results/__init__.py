"""What grading produces, and how it is kept."""
