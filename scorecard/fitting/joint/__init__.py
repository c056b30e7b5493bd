"""`method: joint`: one penalised regression on the bins of all features together."""
