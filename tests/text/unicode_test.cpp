#include "core/text/unicode.h"
#include "tests/support/support.h"

using namespace cebag;

namespace {

class UnicodeTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aCharacterComesWithItsLastByte() {
        CharacterStream stream;
        for (const std::string character : {"a", "µ", "肺", "“", "🫁"}) {
            for (std::size_t i = 0; i + 1 < character.size(); ++i) {
                QCOMPARE(stream.push(character.substr(i, 1)), "");
            }
            QCOMPARE(stream.push(character.substr(character.size() - 1)), character);
        }
        QCOMPARE(stream.push("3 \xC2"), "3 ");
        QCOMPARE(stream.push(""), "");
        QCOMPARE(stream.push("\xB5m\xE8"), "µm");
        QCOMPARE(stream.push("\x82\xBA"), "肺");
        QCOMPARE(stream.finish(), "");
    }

    void anUnfinishedCharacterIsReplacedOnce() {
        CharacterStream stream;
        QCOMPARE(stream.push("\xE8\x82"), "");
        QCOMPARE(stream.push("x\xF0\x9F"), "\uFFFDx");
        QCOMPARE(stream.finish(), "\uFFFD");
        QCOMPARE(stream.push("y"), "y");
    }

    void trimsTheSpaceOfAnyScript() {
        QCOMPARE(trimmed("\u00A0\t left lung🫁\u3000\r\n"), "left lung🫁");
        QCOMPARE(trimmed(" \n"), "");
        QCOMPARE(trimmed({}), "");
    }

    void foldsCaseBeyondAscii() { QCOMPARE(caseFolded("GEFÄSS µm"), caseFolded("Gefäß ΜM")); }

    void showsControlCharacters() {
        QCOMPARE(printable("a\nb\t\x1B[2J\xC2\x9B🫁\xFF"), "a↵b⇥\uFFFD[2J\uFFFD🫁\uFFFD");
    }
};

const test::Suite<UnicodeTest> unicodeTest;

} // namespace

#include "unicode_test.moc"
