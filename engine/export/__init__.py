"""Models as files for other programs: pictures, rules, SQL, Python, workbooks and reports."""
