#include "core/runs/csv.h"
#include "core/runs/question_table.h"
#include "core/runs/token_table.h"
#include "tests/support/support.h"

#include <QScopeGuard>

#include <bit>
#include <cmath>
#include <limits>
#include <locale>
#include <random>

using namespace cebag;

namespace {

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

std::string textCell(std::string_view text) {
    return CsvWriter().text(text).bytes().substr(byteOrderMark.size());
}

std::string numberCell(double number) {
    return CsvWriter().number(number).bytes().substr(byteOrderMark.size());
}

QString savedOver(std::string_view earlier) {
    const test::Scratch scratch;
    test::writeFile(scratch / "q.csv", earlier);
    return QString::fromStdString(
        questionTable({}, ImageIndex(scratch / "index"), scratch / "q.csv"));
}

class CsvTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void rowsFollowRfc4180() {
        CsvWriter csv;
        csv.text("").text("µm").number(-1.5).endRow();
        csv.number(0).text("NA").text("").endRow();
        QCOMPARE(csv.bytes(), std::string(byteOrderMark) + ",µm,-1.5\r\n0,NA,\r\n");
    }

    void quotesWhatWouldSplitOrBeTrimmed() {
        for (const std::string text : {"a,b", "a;b", "a\tb", "a\nb", "a\r\nb", " left", "left "}) {
            QCOMPARE(textCell(text), '"' + text + '"');
        }
        QCOMPARE(textCell("\"2\"x"), "\"\"\"2\"\"x\"");
    }

    void guardsFormulas() {
        for (const std::string text : {"=1+1", "+ve", "-5", "@SUM(A1)", "'s", "'=1", "-"}) {
            QCOMPARE(textCell(text), '\'' + text);
        }
        for (const std::string text : {"\t=1", "\r=1", "=SUM(1,2)"}) {
            QCOMPARE(textCell(text), "\"'" + text + '"');
        }
        for (const std::string text : {"a=b", "T2-weighted", "it's", "5+"}) {
            QCOMPARE(textCell(text), text);
        }
    }

    void numbersReadBackExactly() {
        std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed)
        for (int i = 0; i < 5000; ++i) {
            for (const double number :
                 {std::bit_cast<double>(random()), -std::generate_canonical<double, 53>(random),
                  static_cast<double>(random() >> random() % 64)}) {
                if (std::isfinite(number)) {
                    const std::string cell = numberCell(number);
                    QVERIFY2(QByteArrayView(cell).toDouble() == number, cell.c_str());
                }
            }
        }
    }

    void wholeNumbersHaveNoExponent() {
        QCOMPARE(numberCell(100'000), "100000");
        QCOMPARE(numberCell(-3e9), "-3000000000");
    }

    void nonFiniteNumbersAreMissingValues() {
        QCOMPARE(numberCell(-std::numeric_limits<double>::infinity()), "");
        QCOMPARE(numberCell(std::nan("")), "");
    }

    void ignoresAGermanLocale() {
        const std::locale before;
        const auto restore = qScopeGuard([&] { std::locale::global(before); });
        try {
            std::locale::global(std::locale("de_DE.UTF-8"));
        } catch (const std::runtime_error&) {
            QSKIP("The locale de_DE.UTF-8 is not installed");
        }
        QCOMPARE(numberCell(0.098), "0.098");
        QCOMPARE(numberCell(-1234567.5), "-1234567.5");
        QCOMPARE(numberCell(1234567), "1234567");
    }

    void savedQuestionsThatCannotBeReadAreNotReplaced() {
        for (const char* earlier :
             {"id,question,cebag_format\na,5 \xB5m?,1", "id,cebag_format\na,2"}) {
            VERIFY_CONTAINS(test::errorOf([&] { savedOver(earlier); }), "were not replaced");
        }
        QVERIFY(!savedOver("somebody,else's\n5 \xB5m,1").contains("somebody"));
    }

    void aNegativeNumberThatTheUserAddedStaysANumber() {
        const QString table =
            savedOver("id,model_answer,cebag_format,HU\na,'-5,1,-1000.5\nb,,1,-ve");
        VERIFY_CONTAINS(table, ",'-5,,,,,1,-1000.5\r\n");
        VERIFY_CONTAINS(table, ",1,'-ve\r\n");
        QCOMPARE(savedOver(table.toStdString()), table);
    }

    void tokenTableHasARowForEachToken() {
        const Evidence evidence{.answer = "-2",
                                .stop = StopReason::StopToken,
                                .tokens = {{200'000, "-", -0.5F, -2, 1.25F},
                                           {34, " 2,", -0.1F, 0, 0},
                                           {7, "<end>", -1, -0.25F, 3, true, false}}};
        const std::string shared =
            std::string(nameOf(evidence.stop)) + ",lab/tiny,\"'=Which \"\"side\"\"?\"\r\n";
        QCOMPARE(tokenTable(evidence, "lab/tiny", "=Which \"side\"?"),
                 std::string(byteOrderMark) +
                     "position,id,text,logp,logp_text,gain,entropy,scored,stop_reason,model,"
                     "question\r\n1,200000,'-,-0.5,-2,1.5,1.25,1," +
                     shared + "2,34,\" 2,\",-0.10000000149011612,0,-0.10000000149011612,0,1," +
                     shared + "3,7,<end>,-1,-0.25,-0.75,3,0," + shared);
    }
};

const test::Suite<CsvTest> csvTest;

} // namespace

#include "csv_test.moc"
