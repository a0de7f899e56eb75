#pragma once

#include "core/inference/protocol.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QLabel;
class QPlainTextEdit;
class QSpinBox;

namespace cebag::ui {

/// Edits how questions are put to the model.
class ProtocolDialog : public QDialog {
    Q_OBJECT

public:
    ProtocolDialog(const Protocol& protocol, QWidget* parent);

    Protocol protocol() const;

private:
    const Protocol& named() const;
    void fill(const Protocol& protocol);

    QComboBox* name_;
    QLabel* summary_;
    QPlainTextEdit* system_;
    QPlainTextEdit* instruction_;
    QSpinBox* maxNewTokens_;
    QCheckBox* tiles_;
    QComboBox* ct_;
};

} // namespace cebag::ui
