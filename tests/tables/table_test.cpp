#include "core/domain/bytes.h"
#include "core/runs/csv.h"
#include "core/tables/cells.h"
#include "tests/support/support.h"

#include <nlohmann/json.hpp>

#include <random>

using namespace cebag;
using namespace std::string_literals;
namespace fs = std::filesystem;

namespace {

using Grid = std::vector<std::vector<std::string>>;

TableOptions knowingHeaders() {
    return {[](std::string_view header) { return header.size() == 2 && header[0] == 'h'; }};
}

std::vector<Table> made(const std::string& name) {
    return readTables(fileAt(test::reference("tables/" + name)), knowingHeaders());
}

Table written(const std::string& name, std::string_view bytes, const TableOptions& options = {}) {
    const test::Scratch scratch;
    test::writeFile(scratch / name, bytes);
    return readTables(File(scratch / name), options).at(0);
}

QString refusal(const std::string& name, std::string_view bytes) {
    return test::errorOf([&] { written(name, bytes); });
}

Grid gridOf(const Table& table) {
    Grid grid{table.headers};
    for (const Row& row : table.rows) {
        grid.push_back(row.cells);
        grid.back().resize(table.headers.size());
    }
    return grid;
}

/// As "h0/h1 2:a/b 3:c/d", with each row's number, and any fault in place of its cells.
QString shown(const Table& table) {
    const auto joined = [](const std::vector<std::string>& cells) {
        QStringList texts;
        std::ranges::transform(cells, std::back_inserter(texts), QString::fromStdString);
        return texts.join('/');
    };
    const Grid grid = gridOf(table);
    QString text = joined(grid[0]);
    for (std::size_t index = 0; const Row& row : table.rows) {
        ++index;
        text +=
            QString(" %1:%2")
                .arg(row.number)
                .arg(row.fault.empty() ? joined(grid[index]) : QString::fromStdString(row.fault));
    }
    return text;
}

class TableTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void randomTablesReadAsInPython() {
        const nlohmann::json expected = test::referenceJson("tables/random.json");
        QCOMPARE_GT(expected.size(), 250U);
        for (const auto& [name, grid] : expected.items()) {
            const Table table = made("random/" + name).at(0);
            QVERIFY2(gridOf(table) == grid.get<Grid>(), qPrintable(name.c_str() + shown(table)));
        }
    }

    void damagedFilesAreReadOrRefusedWithACause() {
        std::mt19937 random(4); // NOLINT(bugprone-random-generator-seed): repeatable on purpose
        int refused = 0;
        for (const char* name : {"1.csv", "1.json", "1.jsonl", "1.xlsx", "1.parquet"}) {
            const std::string whole = readFile(test::reference("tables/random") / name, 1 << 20);
            for (int trial = 0; trial < 100; ++trial) {
                std::string bytes = whole;
                bytes[random() % bytes.size()] = static_cast<char>(random());
                bytes.resize(trial % 4 == 0 ? random() % bytes.size() : bytes.size());
                // Anything but an Error passes through and fails the test.
                refused += refusal(name, bytes).isEmpty() ? 0 : 1;
            }
        }
        QCOMPARE_GT(refused, 100);
    }

    void findsTheHeaderAndTheDelimiter_data() {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* name, const char* text, const char* expected) {
            QTest::newRow(name) << QByteArray(text) << expected;
        };
        row("title", "Study, final\n\nA;B;C\n1,5;x, y, z;NA\n", "A/B/C 4:1,5/x, y, z/NA");
        row("sep", "sep=|\r\nA|B\r\n1,2|3\r\n", "A/B 2:1,2/3");
        row("empties", ",,,\n,A,,B\n,,,\n,1,,2\n", "A/B 4:1/2");
        row("index", ",A,B\n0,x,y\n", "column 1/A/B 2:0/x/y");
        row("one column", "A\nx\n", "A 2:x");
        row("break in a cell", "A,B\n\"x\ny\",1\nz,2", "A/B 2:x\ny/1 3:z/2");
        row("typed quotes", "A,B\n\"big\" one,5\" by 2\"\n1, \"x, y\"\n",
            R"(A/B 2:"big" one/5" by 2" 3:1/x, y)");
        row("overfull", "A,B\n1,2,,\n1,x, y\n3\n",
            "A/B 2:1/2 3:It has 3 cells, and the header 2. Put quotation marks around text with a "
            "','. 4:3/");
    }

    void findsTheHeaderAndTheDelimiter() {
        QFETCH(const QByteArray, text);
        QTEST(shown(written("t.CSV", text.toStdString())), "expected");
    }

    void knownHeadersOutrankAWideTitle() {
        QCOMPARE(shown(written("t.csv", "Exported,today\nh0,h1\na,b\n", knowingHeaders())),
                 "h0/h1 3:a/b");
    }

    void readsJsonOfEachShape() {
        QCOMPARE(shown(written("t.json", R"({"info": [1], "data": [{"a": 4, "b": null},
                     {"a": ["x", 2.0], "c": {"k": true}}, 7, {}]})")),
                 R"(a/b/c 1:4// 2:x | 2//{"k":true} 3:It is not an object.)");
        for (const char* name : {"t.jsonl", "t.json"}) {
            QCOMPARE(shown(written(name, "[\n{\"a\": 1}]")), "a 1:1");
            QCOMPARE(shown(written(name, "{\"a\": \"x\u2028y\"}\r\n\n{\"a\": \n{\"a\": 1}")),
                     "a 1:x\u2028y 3:It is not valid JSON. 4:1");
        }
    }

    void readsEachKindOfCellInAWorkbook() {
        for (const char* name : {"values.xlsx", "values.zip/in/values.xlsx"}) {
            const std::vector<Table> sheets = made(name);
            QCOMPARE(sheets.size(), 2U);
            QCOMPARE(shown(sheets[0]), "h0/h1 6:/left lower lobe 7:/4 8:/0.1 9:/1000000000000000 "
                                       "10:/TRUE 11:/5% 12:/2024-02-01 13:/NA");
            QCOMPARE(sheets[1].sheet, "Last");
        }
        QCOMPARE(shown(made("shared.xlsx").at(0)), "h1/h1 2:/a b");
        QCOMPARE(shown(made("inline.xlsx").at(0)), "h0/h1 2:胸/a\rb 3:/0.1");
    }

    void readsEachKindOfColumnInParquet() {
        const Table table = made("typed.parquet").at(0);
        QCOMPARE(shown(table),
                 "count/score/single/flag/answers/views 1:3/0.1/0.1/true/a | b/ 2:///false//");
        QCOMPARE(table.rows[0].images.size(), 2U);
        QCOMPARE(table.rows[0].images[1].source->read(), "side");
        QVERIFY(table.rows[1].images.empty());
    }

    void rowsWithOneImageShareItsSource() {
        for (const char* name : {"images.parquet", "images.zip/images.parquet"}) {
            const std::vector<Row> rows = made(name).at(0).rows;
            QCOMPARE(rows.at(0).images.at(0).source, rows.at(4).images.at(0).source);
            QCOMPARE(rows[4].images[0].source->read(), "one");
            QCOMPARE(rows[3].images.at(0).source->read(), "three");
            QVERIFY(rows[1].images.empty());
            QCOMPARE(rows[1][0], "two.png");
        }
    }

    void theImagesOfALargeFileAreNotScanned() {
        const std::vector<Row> rows = made("large.parquet").at(0).rows;
        QVERIFY(rows.at(128).images.at(0).source != rows.at(129).images.at(0).source);
        for (const std::size_t row : {0U, 49U, 50U, 129U}) {
            QVERIFY(rows[row].images.at(0).source->read() ==
                    std::string(1'000'000, static_cast<char>(row / 2)));
        }
    }

    void embeddedImagesStayInTheirFile() {
        const test::Scratch scratch;
        fs::copy_file(test::reference("tables/images.parquet"), scratch / "t.parquet");
        const Table table = readTables(File(scratch / "t.parquet")).at(0);
        test::writeFile(scratch / "t.parquet", "other");
        VERIFY_CONTAINS(test::errorOf([&] { table.rows[0].images.at(0).source->read(); }),
                        "has changed since it was opened");
    }

    void stripsGuardsOnlyFromOurOwnRows() {
        const std::vector<std::string> texts{"=1+1", "-5 HU", "'tis", "\tx", "plain"};
        CsvWriter writer;
        writer.text("a").text(formatHeader).endRow();
        for (const std::string& text : texts) {
            writer.text(text).number(tableFormat).endRow();
        }
        const Table table = written("t.csv", writer.bytes() + "'added,\n");
        for (std::size_t row = 0; row < texts.size(); ++row) {
            QCOMPARE(table.rows.at(row)[0], texts[row]);
        }
        QCOMPARE(table.rows.back()[0], "'added");
        QCOMPARE(shown(written("t.csv", "a,b\n'=1,1\n")), "a/b 2:'=1/1");
        VERIFY_CONTAINS(refusal("t.csv", "a,cebag_format\nx,2\n"), "newer version");
    }

    void splitsItems() {
        using Items = std::vector<std::string>;
        QCOMPARE(itemsOf("a|b.png | c.png "), (Items{"a|b.png", "c.png"}));
        QCOMPARE(itemsOf("| 3 |"), (Items{"", "3", ""}));
        QVERIFY(itemsOf(" ").empty());
    }

    void refusesWhatItCannotReadFaithfully() {
        for (const std::string& bytes :
             {"a,b\ncaf\xE9,1\n"s, "a,b\n1,\xC3"s, "a\0,\0b\0"s, "\xFF\xFE\x00\xD8,\0"s}) {
            VERIFY_CONTAINS(refusal("t.csv", bytes), "Save it as UTF-8");
        }
        VERIFY_CONTAINS(refusal("t.csv", "a,b\n1,\"x\n2,y\n"), "Row 2 of");
        VERIFY_CONTAINS(refusal("t.csv", "a,b\n1,\"x\n2,\"y\"\n"), "not closed");
        VERIFY_CONTAINS(refusal("t.csv", "\n,\n"), "is empty");
        VERIFY_CONTAINS(refusal("t.json", "[{\"a\": 1"), "ends before");
        VERIFY_CONTAINS(refusal("t.json", "{}"), "no list of rows");
        VERIFY_CONTAINS(refusal("t.json", R"({"a": [{}], "b": [{}]})"), "'a' and 'b'");
        VERIFY_CONTAINS(refusal("t.xlsx", "\xD0\xCF\x11\xE0"), "needs a password");
        VERIFY_CONTAINS(refusal("t.xls", "\xD0\xCF\x11\xE0"), "Save it as CSV");
        VERIFY_CONTAINS(refusal("t.parquet", "version https://git-lfs"), "git lfs pull");
        VERIFY_CONTAINS(test::errorOf([] { made("dangling.xlsx"); }), "damaged");
        VERIFY_CONTAINS(test::errorOf([] { made("unclosed.xlsx"); }), "damaged");
    }

    void refusesWhatIsOverALimit() {
        VERIFY_CONTAINS(refusal("t.json", std::string(100'000, '[')), "32 levels of nesting");
        VERIFY_CONTAINS(refusal("t.jsonl", "{}\n" + std::string(33, '[')), "32 levels of nesting");
        VERIFY_CONTAINS(refusal("t.csv", std::string(20'000, ',')), "16,384 columns");
        VERIFY_CONTAINS(test::errorOf([] { made("sparse.xlsx"); }), "20 million cells");
        VERIFY_CONTAINS(test::errorOf([] { made("long.parquet"); }), "2 million rows");
        const test::Scratch scratch;
        test::writeFile(scratch / "t.csv", "");
        fs::resize_file(scratch / "t.csv", 300'000'000);
        VERIFY_CONTAINS(test::errorOf([&] { readTables(File(scratch / "t.csv")); }), "256 MB");
    }

    void numbersAreReadAsTheyWereMeant() {
        const auto numbers = [](const std::string& cells) {
            return numbersIn(written("t.csv", "sep=;\nh0\n" + cells), 0);
        };
        using Values = std::vector<std::optional<double>>;
        QVERIFY(numbers(" +1.5\n\u22122e-1\n12.5 %\nNA\ninf").values ==
                Values({1.5, -0.2, 0.125, {}, {}}));
        QVERIFY(numbers("0,125\n1,234\n1.234").values == Values({0.125, 1.234, {}}));
        QVERIFY(numbers("1,234.5\n1 234").values == Values({1234.5, 1234}));
        QVERIFY(numbers("1.234,5\n1\u00A0234,5").values == Values({1234.5, 1234.5}));
        QVERIFY(numbers("1,234\n2\n3 mm").unread == std::vector<std::size_t>({0, 2}));
    }

    void listsAreReadAsTheyWereMeant() {
        using Items = std::vector<std::string>;
        QCOMPARE(listIn(R"( [" a | b", null, -1.5] )"), Items({" a | b", "", "-1.5"}));
        // NOLINTNEXTLINE(modernize-raw-string-literal): moc cannot read this one raw.
        QCOMPARE(listIn("['a\\n', \"it's\", None, '\\\\']"), Items({"a\n", "it's", "", "\\"}));
        QCOMPARE(listIn("[left] | [right]"), Items({"[left]", "[right]"}));
        QCOMPARE(listIn(std::string(100'000, '[') + std::string(100'000, ']')).size(), 1U);
        QCOMPARE(shown(written("t.jsonl", R"({"h0": NaN, "h1": "NaN"})")), "h0/h1 1:/NaN");
    }

    void stopsOnRequest() {
        const std::stop_source stop;
        stop.request_stop();
        for (const char* name : {"1.csv", "1.json", "1.jsonl", "1.xlsx", "1.parquet"}) {
            const File file(test::reference("tables/random") / name);
            QVERIFY_THROWS_EXCEPTION(Cancelled, readTables(file, {.stop = stop.get_token()}));
        }
    }
};

const test::Suite<TableTest> tableTest;

} // namespace

#include "table_test.moc"
