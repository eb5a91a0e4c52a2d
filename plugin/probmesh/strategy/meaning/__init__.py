"""From parsed statements to formulas: what each term, field and limit means."""
