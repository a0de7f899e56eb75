find_package(ICU REQUIRED COMPONENTS uc i18n)
find_library(SENTENCEPIECE_LIBRARY sentencepiece REQUIRED)

cebag_library(text
  SOURCES bpe.cpp pre_tokenizer.cpp sentences.cpp tokenizer.cpp tokenizer_files.cpp unicode.cpp
          unigram.cpp wordpiece.cpp
  PUBLIC cebag_domain PRIVATE cebag_json ICU::uc ICU::i18n ${SENTENCEPIECE_LIBRARY})
