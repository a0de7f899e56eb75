#pragma once

#include "core/documents/document.h"

/// The reader of each format. Private to this folder.
namespace cebag::documents {

/// `name` is for errors.
Document readPdf(std::string_view bytes, const std::string& name, const std::stop_token& stop);
Document readMarkdown(const std::string& text);
Document readRows(const File& file, const std::stop_token& stop);

} // namespace cebag::documents
