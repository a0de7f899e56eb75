#pragma once

#include "core/files/contents.h"
#include "core/imaging/dicom/parser.h"

#include <dcmtk/dcmdata/dcxfer.h>

#include <forward_list>
#include <string>

namespace cebag::dicom {

/// How much of a file's start isDicom() and DicomFile want. It holds most headers whole.
inline constexpr std::size_t startSize = 8192;

/// By its content: a file need have neither a preamble nor a meta header.
bool isDicom(std::string_view start);

/// A DICOM file, read as far as its pixels. Use each on one thread.
class DicomFile {
public:
    struct Pixels : Parser::Head {
        std::uintmax_t offset = 0; ///< Of the value, in contents().
    };

    /// `start` is what has been read of it already. Throws a Flaw.
    DicomFile(std::unique_ptr<Contents> contents, std::string start);

    const Item& meta() const { return meta_; }
    const Item& dataSet() const { return dataSet_; }
    const DcmXfer& syntax() const { return syntax_; }
    std::string sopClass() const;

    const std::optional<Pixels>& pixels() const { return pixels_; }
    Contents& contents() const { return *contents_; }

private:
    Parser parserFrom(std::string start);
    Encoding readSyntax(Parser& parser);

    std::unique_ptr<Contents> contents_;
    /// Ever longer starts of the file, the longest first. The elements point into them.
    std::forward_list<std::string> starts_;
    Item meta_;
    Item dataSet_;
    DcmXfer syntax_{EXS_Unknown};
    std::optional<Pixels> pixels_;
};

} // namespace cebag::dicom
