cebag_library(labellers
  SOURCES alternatives.cpp automatic.cpp common.cpp finding.cpp green.cpp judge.cpp lexicon.cpp
    quantity.cpp question.cpp reading.cpp rules.cpp term.cpp words.cpp
  PUBLIC cebag_extension
  PRIVATE cebag_files cebag_text nlohmann_json::nlohmann_json Qt6::Core)
qt_add_resources(cebag_labellers lexicon PREFIX /
  FILES lexicon/chinese.txt lexicon/grammar.txt lexicon/kinds.txt lexicon/opposites.txt
    lexicon/synonyms.txt lexicon/units.txt)
