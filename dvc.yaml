# One notebook per stage. A stage reads every version before it, and depends on the last one's manifest, which names
# them all by their hashes. That spares DVC from looking at every shard again for each stage.
stages:
  # Hashes each stage's code, models and input files, which DVC cannot follow by itself.
  fingerprint:
    cmd: sh stage.sh fingerprint
    always_changed: true
    params: [sources]
    outs:
      - data/fingerprints

  ingest:
    cmd: sh stage.sh ingest
    params: [input, ingest]
    deps:
      - notebooks/01_ingest.ipynb
      - data/fingerprints/ingest.json
    outs:
      - data/stages/ingest
      - reports/notebooks/01_ingest.ipynb

  normalize:
    cmd: sh stage.sh normalize
    params: [normalize]
    deps:
      - notebooks/02_normalize.ipynb
      - data/fingerprints/normalize.json
      - data/stages/ingest/manifest.json
    outs:
      - data/stages/normalize
      - reports/notebooks/02_normalize.ipynb

  language:
    cmd: sh stage.sh language
    params: [language]
    deps:
      - notebooks/03_language.ipynb
      - data/fingerprints/language.json
      - data/stages/normalize/manifest.json
    outs:
      - data/stages/language
      - reports/notebooks/03_language.ipynb

  lines:
    cmd: sh stage.sh lines
    params: [lines]
    deps:
      - notebooks/04_lines.ipynb
      - data/fingerprints/lines.json
      - data/stages/language/manifest.json
    outs:
      - data/stages/lines
      - reports/notebooks/04_lines.ipynb

  rules:
    cmd: sh stage.sh rules
    params: [rules]
    deps:
      - notebooks/05_rules.ipynb
      - data/fingerprints/rules.json
      - data/stages/lines/manifest.json
    outs:
      - data/stages/rules
      - reports/notebooks/05_rules.ipynb

  quality:
    cmd: sh stage.sh quality
    params: [quality]
    deps:
      - notebooks/06_quality.ipynb
      - data/fingerprints/quality.json
      - data/stages/rules/manifest.json
    outs:
      - data/stages/quality
      - reports/notebooks/06_quality.ipynb

  safety:
    cmd: sh stage.sh safety
    params: [safety]
    deps:
      - notebooks/07_safety.ipynb
      - data/fingerprints/safety.json
      - data/stages/quality/manifest.json
    outs:
      - data/stages/safety
      - reports/notebooks/07_safety.ipynb

  decontaminate:
    cmd: sh stage.sh decontaminate
    params: [decontaminate]
    deps:
      - notebooks/08_decontaminate.ipynb
      - data/fingerprints/decontaminate.json
      - data/stages/safety/manifest.json
    outs:
      - data/stages/decontaminate
      - reports/notebooks/08_decontaminate.ipynb

  dedup:
    cmd: sh stage.sh dedup
    params: [dedup]
    deps:
      - notebooks/09_dedup.ipynb
      - data/fingerprints/dedup.json
      - data/stages/decontaminate/manifest.json
    outs:
      - data/stages/dedup
      - reports/notebooks/09_dedup.ipynb

  export:
    cmd: sh stage.sh export
    params: [export]
    deps:
      - notebooks/10_export.ipynb
      - data/fingerprints/export.json
      - data/stages/dedup/manifest.json
    outs:
      - data/corpus
      - data/ledger
      - data/manifest.json
      - data/datacard.md
      - reports/notebooks/10_export.ipynb

  report:
    cmd: sh stage.sh report
    params: [report]
    deps:
      - notebooks/11_report.ipynb
      - data/fingerprints/report.json
      - data/manifest.json
    outs:
      - reports/report.html
      - reports/plots
      - reports/notebooks/11_report.ipynb
    metrics:
      - reports/metrics.json:
          cache: false

  # Logs the variant to MLflow and prints the summary, also when DVC restored the stages from its cache.
  track:
    cmd: sh stage.sh track
    always_changed: true
    deps:
      - data/manifest.json
      - reports/report.html

plots:
  - funnel:
      template: bar_horizontal
      title: Documents that pass each stage
      x: documents
      y:
        reports/plots/funnel.csv: stage
  - lengths:
      template: linear
      title: Document lengths
      x: log10_chars
      y:
        reports/plots/lengths.csv: [before, after]
      x_label: characters, as a power of ten
      y_label: documents
  - measures:
      template: bar_horizontal
      title: What cleaning changed
      x: percent_change
      y:
        reports/plots/measures.csv: measure
      x_label: change from the input, in percent
