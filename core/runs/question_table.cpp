#include "core/runs/question_table.h"

#include "core/identity/ids.h"
#include "core/runs/csv.h"
#include "core/tables/table.h"

#include <array>
#include <cmath>
#include <map>

namespace cebag {

std::string questionTable(std::span<const AskedQuestion> questions, const ImageIndex& index) {
    CsvWriter csv;
    for (const char* column : {"id", "image", "window", "question", "reference", "model_answer",
                               "cebag", "model", "place_in_series"}) {
        csv.text(column);
    }
    csv.text(formatHeader).endRow();

    std::map<std::pair<std::string, int>, std::string> ids;
    for (const AskedQuestion& asked : questions) {
        std::string images;
        std::string windows;
        bool anyWindow = false;
        for (const Source& image : asked.source.images) {
            std::string& id = ids[{image->name, image->frame}];
            id = id.empty() ? index.add(image) : id;
            const std::string separator(images.empty() ? "" : itemSeparator);
            images += separator + id;
            windows += separator + (image->window ? toText(*image->window) : "");
            anyWindow = anyWindow || image->window;
        }
        windows = anyWindow ? windows : "";
        csv.text(caseId(std::array{images, windows, asked.source.question}))
            .text(images)
            .text(windows);
        csv.text(asked.source.question).text(asked.source.reference.value_or(""));
        csv.text(asked.answer).number(asked.score.value_or(NAN)).text(asked.model);
        csv.number(asked.placeInSeries ? static_cast<double>(*asked.placeInSeries) : NAN)
            .number(tableFormat)
            .endRow();
    }
    return csv.bytes();
}

} // namespace cebag
