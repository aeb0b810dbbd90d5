"""Workbooks: plain sheets of values, and the live one whose formulas hold a tree."""
