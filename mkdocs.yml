site_name: aeon-ene
theme: readthedocs
validation:
  anchors: warn
nav:
  - Getting started: index.md
  - Tutorial: tutorial.md
  - Choosing a classifier: classifiers.md
  - Clustering: clustering.md
  - Arrays and frames: input.md
  - Your own tables: tables.md
  - Distances: distances.md
  - Paths and averages: alignment.md
  - Your own measure: measures.md
  - aeon, sktime and scikit-learn: integration.md
  - Accelerating aeon: accelerate.md
  - Coming from tslearn or dtaidistance: switching.md
  - Experiments: experiments.md
  - Explaining a prediction: explaining.md
  - GPU: gpu.md
  - Dask and large data: dask.md
  - Methods:
      - ENE: methods/ene.md
      - Stacking and ENEPlus: methods/stacking.md
      - Interval weights: methods/eaiw.md
      - Shapelet evidence: methods/shapelets.md
      - Sampled k-means: methods/kmeans.md
      - String kernels: methods/strings.md
  - Accuracy: accuracy.md
  - Speed: speed.md
  - API reference: api.md
  - Architecture: architecture.md
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options:
              warnings: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            heading_level: 3
