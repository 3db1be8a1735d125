"""Typed settings to plain data. Every decision is made here; components only translate it."""
