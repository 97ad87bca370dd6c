#include "core/base/decode_text.h"

#include <QStringEncoder>
#include <QTest>

using namespace ldscope;
using namespace std::string_literals;

class DecodeTextTest : public QObject {
    Q_OBJECT
private slots:
    void aMarkNamesTheEncoding()
    {
        const std::string text = "caf\u00e9 \u65e5 \U00020000\r\n";
        using enum QStringConverter::Encoding;
        for (const auto encoding : {Utf8, Utf16LE, Utf16BE, Utf32LE, Utf32BE}) {
            const QByteArray bytes =
                QStringEncoder(encoding, QStringConverter::Flag::WriteBom)(QString::fromStdString(text));
            QCOMPARE(decodeText(bytes.toStdString()).value(), text);
        }
    }

    void unmarkedBytesAreKept()
    {
        QCOMPARE(decodeText("caf\xe9 \x92").value(), "caf\xe9 \x92");
        QCOMPARE(decodeText({}).value(), "");
        QCOMPARE(decodeText("\xff\xfe").value(), "");
    }

    void cutUtf16IsStillRead()
    {
        QCOMPARE(decodeText("\xff\xfeo\0k\0!"s).value(), "ok");
        QCOMPARE(decodeText("\xff\xfeo\0k\0\x40\xd8"s).value(), "ok\ufffd");
    }

    void whatIsNoTextIsRefused()
    {
        QVERIFY(decodeText("o\0k\0"s).error().message.starts_with("is not text: line 1 holds a NUL byte"));
        QVERIFY(decodeText("\x89PNG\r\n\x1a\n\0"s).error().message.contains("line 3"));
        QVERIFY(decodeText("\xff\xfe\0\0\xff\xff\xff\xff"s).error().message.contains("UTF-32"));
    }
};

QTEST_GUILESS_MAIN(DecodeTextTest)
#include "decode_text_test.moc"
