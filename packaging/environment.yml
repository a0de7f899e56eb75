# What the programs are built with and run on. `./run` creates it outside the checkout.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler=2.0
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - libgl-devel=1.7
  - qt6-main=6.11.1
  - qt6-charts=6.11.1
  - libtorch=2.14.1=cpu_mkl*
  - onednn=3.13
  - eigen=5.0
  - libopencv=5.0.0
  - libjpeg-turbo=3.2
  - libpng=1.6
  - libtiff=4.7
  - dcmtk=3.7.0
  - openjpeg=2.5
  - quazip=1.7.2
  - libparquet=25
  - libsqlite=3.54
  - openssl=3.6
  - nlohmann_json=3.12
  - icu=78
  - libsentencepiece=0.2
  - cli11=2.7
  - poppler=26.09
