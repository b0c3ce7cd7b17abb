"""The kinds of words that mark each kind of image, in English, Chinese and Japanese."""

import re


def _any_of(stems: str, unspaced: str, signs: str = "") -> re.Pattern[str]:
    """An English stem matches at the start of a word. `_` in a stem is a space."""
    english = "|".join(stems.split()).replace("_", " ")
    others = "|".join([*unspaced.split(), *signs.split()])
    return re.compile(rf"\b(?:{english})|{others}", re.IGNORECASE)


VAGUE = _any_of(
    r"""relevant appropriate suitabl various important key\b essential overall general usual typical
    standard_(?!form|pos) proper correct helpful clear relate relationship illustrat overview
    concept feature situation setup set-up process quantities structure visual convey emphasi
    highlight annotat detailed intuiti understand easy glance schematic represent involved how\b
    each_(?:part|kind|of_the) all_(?:the|of) the_(?:main|different|needed|necessary) summar""",
    """相关 有关 关键 重要 各种 各个 适当 整体 大致 基本 清晰 清楚 直观 帮助 便于 理解
    关系 情[况景境] 过程 概[念览要] 主要 要素 関[連係] わかりやす 様子 全体""",
)
SCENE = _any_of(
    r"""photo cartoon smil sunny sunset sunshine sunlit sky\b cloud background colou?rful
    beautiful cheerful bright cozy warm wear student teacher classroom desk coffee trees?\b
    portrait scene artist watercolou?r painting close-up people crowd child woman man\b girl boy
    friendly happy wooden golden gleam glow shin(?:y|ing) landscape clip.?art mascot logo""",
    """照片 插画 插图 卡通 微笑 阳光 蓝天 白云 背景 风景 夕阳 可爱 漂亮 美丽 学生 老师
    写真 イラスト 笑顔""",
)
ANNOUNCES = _any_of(
    r"""answer result solution final conclu verdict therefore hence thus giv(?:es|ing)\b yield
    comes?_(?:out|to) works?_out turns?_out reports?\b says?\b reads?\b stat(?:es|ing) caption
    callout banner note[sd]?\b tag stamp flag circled boxed printed written equals?\b total
    flowchart so_(?:the|that|it) because""",
    "答案 结果 结论 最终 最后 因此 所以 得[到出] [求解算可]得 写[着有] 答え 結果 結論 したがって",
)
CALCULATES = _any_of(
    r"""times\b twice double hal(?:f|ves) thirds?\b quarters?\b hundred thousand million
    (?:four|fif|six|eigh|nin|ten|twelf)ths?\b minus plus\b over\b root\b squared? sum\b
    product ratio proportion
    reciprocal percent as_(?:much|many|long|large)_as less\b together""",
    "倍 [一之]半 分之 倒数 等于 乘 除以 平方 之[和差积比]",
)
DRAWING = _any_of(
    r"""draw sketch graph plot mark label arrow line point dot dash solid run small large long
    short thin thick red\b blue green left right\b top bottom up\b down first second third end
    stand lie\b lies sit view caption""",
    "[图図画标]",
)
ASKS = _any_of(
    r"""ask question unknown sought wanted to_be_(?:found|solved|determined) find\b determine
    blank given instruction problem listed lists?\b data\b what\b which\b how_(?:much|many|long|far)
    solve""",
    "已知 未知 题[目意干] 问 求 問題",
    r"[?？]",
)
SPATIAL = _any_of(
    r"""force tension friction torque component resolv inclin slope ramp pulley normal vector
    direction perpendicular parallel angle triangle hypotenuse opposite adjacent quadrant
    similar region bounded intersect cross.?section slice shell washer disk revol symmetr
    upward downward left right\b above below clockwise counterclock north south east west
    horizontal vertical interval sign\b signs\b loop junction series node branch ray\b height
    distance position side\b sides\b origin axis axes coordinate path state\b states\b edge""",
    """力 分[解量] 方向 垂直 平行 角 斜 坐标 区[域间] 对称 交 水平 竖直 回路 [串并]联 节点 状态
    高 距离 位置 边 轴 向 路径 辺 軸""",
    r"\\(?:sin|cos|tan|theta|perp|hat)\b \b(?:sin|cos|tan) θ °",
)
ROUTINE = _any_of(
    r"""substitut plug insert enter(?:ing)? simplif multiply divide subtract add\b factor formula
    evaluat convert rewrite rearrang""",
    "代入 化简 公式 计算 相[乘除加减] 計算",
)
BUILDS_ON = _any_of(
    r"add(?:s|ed|ing)?\b now\b new\b split resolv decompos component extend replac redraw auxiliar",
    "添加 加上 增加 新 分解 延长 辅助 基础上 追加 補助",
)
