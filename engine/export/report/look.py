"""The report's style sheet. Figures print at their natural size, so that no text falls under 9 pt."""

STYLE = """
:root { color-scheme: light; --text: #1b2430; --muted: #525d6b; --line: #dfe3e8; --accent: #1f7a56; }
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
body {
  max-width: 1104px; margin: 0 auto; padding: 40px 24px; color: var(--text); background: #fff;
  font: 15px/1.5 Arial, "Liberation Sans", Helvetica, sans-serif; overflow-wrap: anywhere;
}
h1 { font-size: 2em; line-height: 1.2; margin: 0; }
h2 { font-size: 1.35em; margin: 1.9em 0 .6em; padding-bottom: .2em; border-bottom: 2px solid var(--accent); }
h3 { font-size: 1em; margin: 1.4em 0 .4em; }
h2, h3 { break-after: avoid; }
p, ul { margin: .5em 0; }
ul { padding-left: 1.3em; }
nav { margin-top: 12px; }
a, summary { color: var(--accent); cursor: pointer; }
nav a { margin-right: 1.4em; text-decoration: none; }
.muted, dt { color: var(--muted); }
.verdict { font-size: 1.2em; margin: 1em 0; padding: .7em 1em; background: #eef6f2; border-radius: 6px; }
.warnings { padding: .6em 1em .6em 2em; background: #fdf3d7; border-radius: 6px; }
dl, dd { margin: 0; }
.tiles { display: flex; flex-wrap: wrap; gap: 10px; margin: 1em 0; }
.tiles div { flex: 1 1 90px; padding: .5em .8em; border: 1px solid var(--line); border-radius: 6px; }
.tiles dd { font-size: 1.4em; font-weight: bold; }
.settings { columns: 2 240px; column-gap: 3em; }
.settings div {
  display: flex; justify-content: space-between; gap: 1em; padding: .25em 0;
  border-bottom: 1px solid var(--line); break-inside: avoid;
}
.settings dt { flex: 0 0 auto; max-width: 65%; }
.settings dd { text-align: right; }
table { width: 100%; margin: .8em 0; border-collapse: collapse; }
th, td { padding: .3em .6em; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
th { color: var(--muted); border-bottom-color: var(--muted); white-space: nowrap; }
td { min-width: 8em; }
#data td:first-child { width: 30%; }
tr, li, #settings { break-inside: avoid; }
.figure { min-width: 0; text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
i { display: inline-block; width: .75em; height: .75em; margin-right: .45em; border-radius: 2px; }
.alternatives { list-style: none; padding-left: 2em; }
.alternatives li + li::before { content: "or"; position: absolute; margin-left: -1.6em; color: var(--muted); }
figure { margin: 0; break-inside: avoid; }
svg { display: block; }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(440px, 100%), 1fr)); gap: 20px; }
#verdict .charts { margin-top: 1.5em; }
.charts svg, #tree > figure svg { width: 100%; height: auto; }
#tree > figure, details figure { margin: 1.5em 0 .5em; border: 1px solid var(--line); border-radius: 6px; }
#tree > figure { overflow: hidden; }
details figure { max-height: 85vh; overflow: auto; }

@page { margin: 16mm; }
@page tree { size: landscape; margin: 0; }
@media print {
  body { max-width: none; padding: 0; font-size: 9.5pt; }
  nav, details { display: none; }
  .charts { display: block; }
  .charts svg { width: 5.4in; margin: 0 auto 8pt; }
  /* The picture is a Letter page. With its blank edges trimmed, it fits A4 too. */
  #tree { page: tree; }
  #tree > figure { height: 590pt; margin: 0; border: none; }
  #tree > figure svg { width: 792pt; margin: -10pt auto 0; }
}
"""
