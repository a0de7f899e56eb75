#include "core/report/latex.h"

#include <QList>
#include <QString>

#include <algorithm>
#include <format>
#include <map>

namespace cebag {

namespace {

/// Braces also keep '[' and '*' from being read as part of the line break before them, and pairs
/// such as "--" from joining.
const std::map<char32_t, std::string_view>& symbols() {
    static const std::map<char32_t, std::string_view> known{
        // clang-format off
        {'#', "\\#"}, {'$', "\\$"}, {'%', "\\%"}, {'&', "\\&"}, {'_', "\\_"}, {'{', "\\{"},
        {'}', "\\}"}, {'\\', "\\textbackslash{}"}, {'~', "\\textasciitilde{}"},
        {'^', "\\textasciicircum{}"}, {'<', "\\textless{}"}, {'>', "\\textgreater{}"},
        {'|', "\\textbar{}"}, {'"', "\\texttt{\\char34}"}, {'`', "\\`{}"}, {'\'', "'{}"},
        {'-', "-{}"}, {'[', "{[}"}, {']', "{]}"}, {'*', "{*}"},
        {U'–', "--{}"}, {U'—', "---{}"}, {U'−', "$-$"}, {U'‘', "{`}"}, {U'’', "'{}"},
        {U'“', "{``}"}, {U'”', "''{}"}, {U'…', "\\ldots{}"}, {U'·', "$\\cdot$"},
        {U'×', "$\\times$"}, {U'±', "$\\pm$"}, {U'≤', "$\\leq$"}, {U'≥', "$\\geq$"},
        {U'°', "$^\\circ$"}, {U'²', "$^2$"}, {U'³', "$^3$"}, {U'µ', "$\\mu$"}, {U'ß', "\\ss{}"},
        {U'æ', "\\ae{}"}, {U'Æ', "\\AE{}"}, {U'ø', "\\o{}"}, {U'Ø', "\\O{}"}, {U'œ', "\\oe{}"},
        {U'ł', "\\l{}"}, {U'Ł', "\\L{}"}, {U'ı', "\\i{}"},
        {U'α', "$\\alpha$"}, {U'β', "$\\beta$"}, {U'γ', "$\\gamma$"}, {U'δ', "$\\delta$"},
        {U'ε', "$\\varepsilon$"}, {U'ζ', "$\\zeta$"}, {U'η', "$\\eta$"}, {U'θ', "$\\theta$"},
        {U'ι', "$\\iota$"}, {U'κ', "$\\kappa$"}, {U'λ', "$\\lambda$"}, {U'μ', "$\\mu$"},
        {U'ν', "$\\nu$"}, {U'ξ', "$\\xi$"}, {U'π', "$\\pi$"}, {U'ρ', "$\\rho$"},
        {U'σ', "$\\sigma$"}, {U'τ', "$\\tau$"}, {U'φ', "$\\varphi$"}, {U'χ', "$\\chi$"},
        {U'ψ', "$\\psi$"}, {U'ω', "$\\omega$"}, {U'Γ', "$\\Gamma$"}, {U'Δ', "$\\Delta$"},
        {U'Θ', "$\\Theta$"}, {U'Λ', "$\\Lambda$"}, {U'Π', "$\\Pi$"}, {U'Σ', "$\\Sigma$"},
        {U'Φ', "$\\Phi$"}, {U'Ψ', "$\\Psi$"}, {U'Ω', "$\\Omega$"},
        // clang-format on
    };
    return known;
}

std::string latexOf(char32_t character) {
    if (const auto symbol = symbols().find(character); symbol != symbols().end()) {
        return std::string(symbol->second);
    }
    if (QChar::isSpace(character)) {
        return " ";
    }
    if (character > ' ' && character <= '~') {
        return {static_cast<char>(character)};
    }
    constexpr std::u16string_view accents = u"\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308"
                                            u"\u030A\u030B\u030C\u0327";
    constexpr std::string_view commands = "`'^~=u.\"rHvc";
    const std::u16string parts = QChar::decomposition(character).toStdU16String();
    if (parts.size() == 2 && parts[0] <= 'z' && QChar::isLetter(parts[0])) {
        if (const std::size_t accent = accents.find(parts[1]); accent != std::string::npos) {
            return std::format("\\{}{{{}}}", commands[accent], static_cast<char>(parts[0]));
        }
    }
    return std::format("{{[}}U+{:04X}{{]}}", static_cast<std::uint32_t>(character));
}

std::string rowOf(const std::vector<TextCell>& cells) {
    // TeX gives up on a box that is over five metres wide.
    constexpr qsizetype longest = 150;
    std::string row;
    for (const TextCell& cell : cells) {
        const QString whole = QString::fromStdString(cell.text);
        const std::string text =
            latexText(whole.size() > longest ? whole.left(longest).toStdString() + "…" : cell.text);
        row += &cell == cells.data() ? "" : " & ";
        row += cell.best ? "\\textbf{" + text + '}' : text;
    }
    return row + " \\\\\n";
}

/// Long words wrap, or the whole table would shrink to make room for them.
std::string columnsOf(const TextTable& table) {
    std::string columns;
    for (std::size_t i = 0; i < table.textColumns; ++i) {
        const bool wide = std::ranges::any_of(
            table.rows, [&](const auto& row) { return row[i].text.size() > 30; });
        columns += wide ? "p{5cm}" : "l";
    }
    return columns + std::string(table.headers.size() - table.textColumns, 'r');
}

std::string latexOf(const TextTable& table) {
    std::vector<TextCell> headers;
    headers.reserve(table.headers.size());
    for (const std::string& header : table.headers) {
        headers.push_back({header});
    }
    std::string rows;
    for (const std::vector<TextCell>& row : table.rows) {
        rows += rowOf(row);
    }
    std::string notes;
    for (const std::string& note : table.notes) {
        notes += latexText(note) + '\n';
    }
    return std::format(R"(
\begin{{table*}}[htp]
\centering
\caption{{{}}}
\smallskip\setlength{{\tabcolsep}}{{3pt}}\hbadness=10000
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tabular}}{{{}}}
\toprule
{}\midrule
{}\bottomrule
\end{{tabular}}}}
\par\smallskip
\parbox{{\linewidth}}{{\footnotesize
{}The best figures are in bold. For research use only.}}
\end{{table*}}
)",
                       latexText(table.caption), columnsOf(table), rowOf(headers), rows, notes);
}

} // namespace

std::string latexText(std::string_view text) {
    std::string escaped;
    for (const char32_t character :
         QString::fromUtf8(text).normalized(QString::NormalizationForm_C).toUcs4()) {
        escaped += latexOf(character);
    }
    return escaped;
}

std::string latexOf(std::span<const TextTable> tables) {
    std::string latex =
        R"(% Compile this file alone, or \input it into a paper that loads booktabs and graphicx.
\ifdefined\section
\def\cebagend{}
\else
\documentclass{article}
\usepackage{booktabs,graphicx}
\addtolength{\textwidth}{5cm}\addtolength{\oddsidemargin}{-2.5cm}
\pagestyle{empty}
\def\cebagend{\null\end{document}}
\begin{document}
\fi
)";
    for (const TextTable& table : tables) {
        if (!table.rows.empty()) {
            latex += latexOf(table);
        }
    }
    return latex + "\n\\cebagend\n";
}

} // namespace cebag
