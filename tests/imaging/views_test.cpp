#include "core/imaging/resize.h"
#include "core/imaging/views.h"
#include "tests/imaging/references.h"

#include <nlohmann/json.hpp>

#include <map>

using namespace cebag;
using nlohmann::json;

namespace {

Bitmap sourceOf(const std::string& folder, const json& trial) {
    const std::string bytes = test::imageBytes(folder + trial.at("file").get<std::string>());
    return {
        trial.at("width"), trial.at("height"), trial.at("channels"), {bytes.begin(), bytes.end()}};
}

class ViewsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void resizesToPillowsBytes() {
        const std::map<std::string, Filter> filters{{"bilinear", Filter::Bilinear},
                                                    {"bicubic", Filter::Bicubic},
                                                    {"lanczos", Filter::Lanczos}};
        const json trials = test::referenceJson("imaging/resize.json");
        QVERIFY(!trials.empty());
        for (const json& trial : trials) {
            const Bitmap made = resize(sourceOf("resize/", trial), trial.at("to").at(0),
                                       trial.at("to").at(1), filters.at(trial.at("filter")));
            QVERIFY2(trial.at("digest") == test::digestOf(made.pixels), trial.dump().c_str());
        }
    }

    void viewsAreTheProcessors() {
        const json trials = test::referenceJson("imaging/views.json");
        QVERIFY(!trials.empty());
        for (const json& trial : trials) {
            const Views views = viewsOf(sourceOf("views/", trial),
                                        {Filter::Lanczos, trial.at("side"), trial.at("longEdge")},
                                        trial.at("tiles"));
            json made = trial;
            made["rows"] = views.grid.rows;
            made["columns"] = views.grid.columns;
            made["digests"].clear();
            for (const auto& square : views.squares) {
                made["digests"].push_back(test::digestOf(square->pixels));
            }
            QVERIFY2(made == trial, trial.dump().c_str());
        }
    }

    /// The processor fails at these, since it rounds the short edge down to nothing.
    void aSliverStillGetsWholeTiles() {
        const Bitmap sliver{1, 999, 1, std::vector<std::uint8_t>(999, 7)};
        for (int side = 1; side < 60; ++side) {
            const Views views = viewsOf(sliver, {Filter::Bilinear, side, 2 * side}, true);
            QCOMPARE(views.grid.rows, 2);
            QCOMPARE(views.grid.columns, 1);
        }
    }

    void theMosaicHasTheWholeBelowTheTiles() {
        Views views{.grid = {1, 2}};
        for (const std::uint8_t value : {10, 20, 30}) {
            views.squares.push_back(std::make_shared<Bitmap>(Bitmap{1, 1, 1, {value}}));
        }
        const Image mosaic = mosaicOf(views);
        QCOMPARE(render(mosaic, mosaic.window), (Bitmap{2, 2, 1, {10, 20, 30, 0}}));
        QCOMPARE(render(mosaicOf({{}, {views.squares[0]}}), {}), *views.squares[0]);
    }
};

const test::Suite<ViewsTest> viewsTest;

} // namespace

#include "views_test.moc"
