#include "ui/shell/columns_dialog.h"

#include "ui/figures/convert.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/labels.h"

#include <QComboBox>
#include <QFormLayout>
#include <QHeaderView>
#include <QPushButton>
#include <QTableWidget>

namespace cebag::ui {

namespace {

QTableWidget* tableOf(const UnclearColumns::Preview& preview, const QStringList& headers) {
    auto* table =
        new QTableWidget(static_cast<int>(preview.rows.size()), static_cast<int>(headers.size()));
    table->setAccessibleName(ColumnsDialog::tr("First rows"));
    table->setHorizontalHeaderLabels(headers);
    table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table->setTabKeyNavigation(false);
    table->setWordWrap(false);
    table->verticalHeader()->hide();
    table->horizontalHeader()->setMaximumSectionSize(260);
    table->horizontalHeader()->setStretchLastSection(true);
    int row = 0;
    for (const std::vector<std::string>& cells : preview.rows) {
        for (int column = 0; column < std::min<qsizetype>(std::ssize(cells), headers.size());
             ++column) {
            table->setItem(row, column,
                           new QTableWidgetItem(
                               qString(cells[static_cast<std::size_t>(column)]).simplified()));
        }
        ++row;
    }
    table->resizeColumnsToContents();
    return table;
}

} // namespace

ColumnsDialog::ColumnsDialog(const UnclearColumns& unclear, QWidget* parent) : QDialog(parent) {
    setWindowTitle(tr("Which column is which?"));
    const UnclearColumns::Preview& preview = unclear.preview();
    QStringList headers;
    for (const std::string& header : preview.headers) {
        headers << qString(header);
    }
    QDialogButtonBox* buttons = buttonsFor(this, QDialogButtonBox::Open | QDialogButtonBox::Cancel);
    const auto check = [this, buttons] {
        const int image = choices_.at("image")->currentIndex();
        const int question = choices_.at("question")->currentIndex();
        const int evidence = choices_.at("evidence")->currentIndex();
        buttons->button(QDialogButtonBox::Open)
            ->setEnabled(image + evidence > 0 && question > 0 && image != question);
    };

    auto* form = new QFormLayout;
    for (const auto& [role, name] :
         {std::pair("image", tr("&Image")), std::pair("question", tr("&Question")),
          std::pair("reference", tr("&Reference answer")), std::pair("id", tr("Case i&d")),
          std::pair("frame", tr("&Frame")), std::pair("window", tr("&Window")),
          std::pair("split", tr("&Split")), std::pair("patient", tr("&Patient")),
          std::pair("type", tr("Question &type")), std::pair("evidence", tr("&Evidence text"))}) {
        auto* choice = choices_[role] = new QComboBox;
        choice->setAccessibleName(QString(name).remove('&'));
        choice->addItem(choices_.size() <= 2 ? tr("Choose a column") : tr("None"));
        for (const QString& header : headers) {
            choice->addItem(header, header);
        }
        if (const auto guess = preview.guesses.find(role); guess != preview.guesses.end()) {
            choice->setCurrentIndex(std::max(0, choice->findData(qString(guess->second))));
        }
        connect(choice, &QComboBox::currentIndexChanged, this, check);
        form->addRow(name, choice);
    }

    auto* layout = new QVBoxLayout(this);
    layout->addWidget(plainLabel(qString(unclear.cause())));
    layout->addWidget(tableOf(preview, headers), 1);
    layout->addLayout(form);
    layout->addWidget(buttons);
    check();
    resize(720, 650);
}

std::map<std::string, std::string> ColumnsDialog::columns() const {
    std::map<std::string, std::string> columns;
    for (const auto& [role, choice] : choices_) {
        columns[role] = choice->currentData().toString().toStdString();
    }
    return columns;
}

} // namespace cebag::ui
