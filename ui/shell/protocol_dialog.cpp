#include "ui/shell/protocol_dialog.h"

#include "ui/figures/convert.h"
#include "ui/widgets/labels.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSpinBox>

namespace cebag::ui {

ProtocolDialog::ProtocolDialog(const Protocol& protocol, QWidget* parent)
    : QDialog(parent),
      name_(new QComboBox),
      summary_(plainLabel({}, QPalette::PlaceholderText)),
      system_(new QPlainTextEdit),
      instruction_(new QPlainTextEdit),
      maxNewTokens_(new QSpinBox),
      tiles_(new QCheckBox(tr("Also show SmolVLM tiles: finer detail, up to 17 times the time"))),
      ct_(new QComboBox) {
    setWindowTitle(tr("Protocol"));
    for (const Protocol& known : protocols()) {
        name_->addItem(qString(known.name));
    }
    summary_->setAlignment(Qt::AlignTop);
    summary_->setFixedHeight(4 * fontMetrics().lineSpacing());
    for (QPlainTextEdit* text : {system_, instruction_}) {
        text->setTabChangesFocus(true);
        text->setFixedHeight(3 * fontMetrics().lineSpacing() + 14);
    }
    maxNewTokens_->setRange(1, 100'000);
    maxNewTokens_->setSuffix(tr(" tokens"));
    // In the order of CtInput.
    ct_->addItems({tr("Automatic: in three windows for MedGemma 1.5, else in one"),
                   tr("In three windows, as red, green and blue (Gemma 3 only)"),
                   tr("In the image's own window")});
    system_->setToolTip(
        tr("LLaVA-Med and HuatuoGPT-Vision have no system turn, and are not given it"));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel |
                                         QDialogButtonBox::RestoreDefaults);

    auto* form = new QFormLayout(this);
    form->addRow(tr("&Protocol"), name_);
    form->addRow(QString(), summary_);
    form->addRow(tr("&System text"), system_);
    form->addRow(tr("&Before the question"), instruction_);
    form->addRow(tr("&Longest answer"), maxNewTokens_);
    form->addRow(tr("&CT is shown"), ct_);
    form->addRow(QString(), tiles_);
    form->addRow(plainLabel(
        tr("A change clears the answers in the list, because their scores would not compare."),
        QPalette::PlaceholderText));
    form->addRow(buttons);

    connect(name_, &QComboBox::activated, this, [this] { fill(named()); });
    connect(buttons->button(QDialogButtonBox::RestoreDefaults), &QPushButton::clicked, this,
            [this] { fill(protocols().front()); });
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    fill(protocol);
    resize(600, minimumSizeHint().height());
}

const Protocol& ProtocolDialog::named() const {
    return protocols().at(static_cast<std::size_t>(name_->currentIndex()));
}

void ProtocolDialog::fill(const Protocol& protocol) {
    name_->setCurrentText(qString(protocol.name));
    QStringList summary{protocol.imageFirst
                            ? tr("The image comes before the question.")
                            : tr("The image comes after the question, except for LLaVA.")};
    if (protocol.squashTo > 0) {
        summary << tr("It is first squashed to %1 × %1.").arg(protocol.squashTo);
    }
    summary
        << (protocol.sampling.temperature == 0
                ? tr("The model takes its likeliest token each time.")
                : tr("The answer is sampled at temperature %1.").arg(protocol.sampling.temperature))
        << (protocol.scoreStopToken ? tr("The end of the answer is scored.")
                                    : tr("The end of the answer is not scored."));
    summary_->setText(summary.join(' '));
    system_->setPlainText(qString(protocol.system));
    instruction_->setPlainText(qString(protocol.instruction));
    maxNewTokens_->setValue(protocol.maxNewTokens);
    tiles_->setChecked(protocol.tiles);
    ct_->setCurrentIndex(static_cast<int>(protocol.ct));
}

Protocol ProtocolDialog::protocol() const {
    Protocol edited = named();
    edited.system = system_->toPlainText().toStdString();
    edited.instruction = instruction_->toPlainText().toStdString();
    edited.maxNewTokens = maxNewTokens_->value();
    edited.tiles = tiles_->isChecked();
    edited.ct = static_cast<CtInput>(ct_->currentIndex());
    return edited;
}

} // namespace cebag::ui
