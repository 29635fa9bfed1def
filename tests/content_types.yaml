prose:
  - ""
  - |
    村口的石桥修于清末，桥面被几代人的脚步磨得发亮。去年夏天一场大水冲坏了东侧的桥墩，村民们商量了几回，决定照原样修复。
    他们从后山采来同样的青石，请邻村的老石匠掌墨，前后忙了四个多月。完工那天，许多在外打工的人也赶了回来。
    老石匠说，只要每年清一次河道，这座桥再用一百年也不成问题。他还收了两个徒弟，打算把这门手艺传下去。
  - |
    The tenant shall keep the garden in good order, and in particular shall:
    (a) cut the hedge(s) at least once in every calendar year;
    (b) clear the gutters of leaves before the first frost;
    (c) tell the landlord of any tree that seems likely to fall;
    and the landlord shall pay for such tools as the work requires.
technical:
  - "# 安装\n\n先建一个虚拟环境，再运行下面的命令：\n\n```sh\npip install demo\n```\n"
  - '设 $f(x)=\sin x$，那么它的导数是 $\cos x$。'
code:
  - "# 计算平均值，空列表返回零\ndef mean(values):\n    \"\"\"求平均。\n\n    输入可以是任何序列。\n    \"\"\"\n    return sum(values) / len(values)\n"
  - "/* Licensed to all.\n   Use it as you please, at your own risk. */\n#include <stdio.h>\nint main(void) {\n    puts(\"你好\");\n}\n"
  - "const total = items.reduce((a, b) => a + b);\nconsole.log(total); // 输出总数"
  - "SELECT name, age\nFROM people\nWHERE age > 30;"
  - "{\n  \"name\": \"demo\",\n  \"private\": true\n}"
verse:
  - "山居\n无名氏\n晓雾沉松径，寒泉过石门。\n柴扉人未起，一鸟啄苔痕。"
  - "晓雾沉松径，寒泉过石门。柴扉人未起，一鸟啄苔痕。"
  - "晓雾沉松径\n寒泉过石门\n柴扉人未起\n一鸟啄苔痕"
  - "乡有老农，种瓜于南山之下。或问之曰：何其勤也？对曰：吾闻天不负人，而人自负之耳。"
  - "我把灯留在窗口\n让晚归的风认得路\n你走过的那条小巷\n还在雨里慢慢变长"
  - "The kettle hums a quiet tune,\nThe cat is sleeping by the door,\nAnd through the pane a sliver moon\nLays silver on the kitchen floor."
post:
  - 房间很干净，前台也热情，就是离地铁站有点远。
  - 质量不错，价格实惠，物流很快，下次再来。
  - Arrived a day early and fits well. Would buy again!
conversation:
  - "小王：明天几点出发？\n小李：八点吧，别迟到。\n小王：要带伞吗？\n小李：带上，听说有雨。"
  - "[10:01] ann: are you coming?\n[10:02] bob: in a minute.\n[10:02] ann: bring the keys.\n[10:03] bob: got them!"
  - "小王 10:01:05\n明天几点出发？\n小李 10:01:30\n八点吧\n小王 10:02:00\n要带伞吗？\n小李 10:02:11\n带上吧"
