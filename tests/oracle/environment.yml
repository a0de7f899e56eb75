# The outside references that tests and benchmarks compare against, and the linters.
# Users never need it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pytorch=2.14.1=cpu_mkl*
  - clang-tools=22.1
  - clang-22=22.1
  - pip
  - pip:
      - transformers==5.17.0
      - tokenizers==0.23.*
      - peft==0.22.*
      - sentencepiece==0.2.*
      - protobuf
      - pillow==12.3.*
      - pydicom==3.*
      - pylibjpeg[libjpeg,openjpeg]==2.*
      - pyjpegls==1.*
      - pyarrow
      - openpyxl==3.*
      - numpy==2.*
      - scikit-learn==1.*
      - mypy==2.3.*
      - ruff==0.16.*
