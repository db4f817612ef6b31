"""What a person can verify beside the verdict: copies of earlier posts."""
