#include "core/runs/image_cells.h"

#include "core/tables/table.h"

namespace cebag {

std::string joinedItems(const std::vector<std::string>& items) {
    std::string cell;
    for (const std::string& item : items) {
        cell.append(&item == items.data() ? "" : itemSeparator).append(item);
    }
    return cell;
}

std::string windowsOf(const Sources& images) {
    std::vector<std::string> windows;
    bool any = false;
    for (const Source& image : images) {
        windows.push_back(image->window ? toText(*image->window) : "");
        any = any || image->window;
    }
    return any ? joinedItems(windows) : "";
}

} // namespace cebag
