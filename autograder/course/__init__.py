"""Load and validate a course: course.toml, the lessons, the tests and the solutions."""
