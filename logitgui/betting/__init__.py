"""Odds, margins, expected value and staking, as functions of plain numbers."""
