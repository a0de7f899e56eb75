cebag_library(clinical SOURCES lexicon.cpp quantity.cpp question.cpp reading.cpp term.cpp words.cpp
  PRIVATE Qt6::Core)
qt_add_resources(cebag_clinical lexicon PREFIX /
  FILES lexicon/chinese.txt lexicon/grammar.txt lexicon/kinds.txt lexicon/opposites.txt
    lexicon/synonyms.txt lexicon/units.txt)
