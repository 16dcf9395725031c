"""Progressive text classification by three-way decisions (Ma, Huang and Jiang, 2023)."""
