removed:
  navigation: ["首页 | 新闻 | 体育 | 联系我们", "当前位置：首页 > 本地 > 正文", "上一篇：夏天的河堤", "【返回顶部】", "Skip to main content", "Home | About Us | Contact"]
  share: ["分享到：微信 微博 QQ空间", "扫码关注我们", "Share this article", "Follow us on Twitter and Facebook"]
  copyright: ["Copyright © 2021 桐溪在线", "版权所有 翻印必究", "桐溪新闻网版权所有", "未经授权，不得转载。", "© 2022 Slow Oven. All rights reserved.", "京ICP备00000000号"]
  cookie: ["We use cookies to improve your experience.", "Accept all cookies", "本网站使用Cookie来改善您的体验。"]
  read_more: ["点击阅读全文", "展开全部", "Read more »", "Continue reading"]
  credit: ["【编辑:林小禾】", "（责任编辑 林小禾）", "编辑：林小禾 校对：周远"]
  furniture: ["赞(12) 踩(0) 回复", "本回答被提问者采纳", "暂无评论", "Leave a Reply"]

kept:
  - 这本书的版权归出版社所有，作者只保留署名权。
  - 版权所有者可以许可他人使用作品。
  - 版权所有人有权获得报酬
  - 转载他人作品应当支付报酬。
  - 编辑：这篇稿子还要再改一遍。
  - 编辑：你怎么看
  - 首页的设计决定了读者是否留下。
  - 下一篇文章将讨论田埂。
  - 评论
  - 参考文献
  - Home
  - Cookies spread less when the dough is cold.
  - We use cookies as the base of this cheesecake.
  - Copyright law protects expression, not ideas.
  - Read more books than you buy.
  - (c) 2020 saw the lowest rainfall of the three.
  - "| 首页 | 登录 | 注册 |"
  - "首页\t登录\t注册"
  - "```\nRead more\n版权所有\n```"
  - "````\n```\nRead more\n````"
  - "    Read more"
  - "// Copyright 2020 Example Ltd. All rights reserved."

joined:
  - name: Han characters touch, and an indent starts a paragraph
    input: |-
      田埂
          梯田的田埂每年都要修补，费工很多，却很少
      有人计算过它保住了多少水土。我们在同一面山坡
      上选了六块田，其中三块照常修埂，另外三块任其
      自然，连续三个雨季收集流出的泥沙，逐次称重。
          结果表明，两者相差很大。
    output: |-
      田埂
          梯田的田埂每年都要修补，费工很多，却很少有人计算过它保住了多少水土。我们在同一面山坡上选了六块田，其中三块照常修埂，另外三块任其自然，连续三个雨季收集流出的泥沙，逐次称重。
          结果表明，两者相差很大。
  - name: words get a space, and hyphens follow the evidence
    input: |-
      The keeper of the light wrote down each observa-
      tion in a ledger, and sent a copy to the state-
      owned archive, which praised both his pre-
      and post-war records for the care that he
      took over them.
    output: The keeper of the light wrote down each observation in a ledger, and sent a copy to the state-owned archive, which praised both his pre- and post-war records for the care that he took over them.

unjoined:
  verse: |-
    The river keeps no ledger of the rain it took
    And yet it pays the valley back in spring,
    It signs no name in any parish book
    And owes the miller nearly everything.
  Chinese verse: |-
    河水不记得它收下过多少场雨多少场雪多少片叶
    却在每一个春天把欠下的全部还给两岸的田野啊
    它不在任何一本册子上留下自己的名字和来处呢
    只把磨坊的木轮推了一年又一年直到木轮也老去
    而我站在桥上看着它从早晨一直流到黄昏的尽头
  list: |-
    - bring the ledgers down from the loft, and dry them
    - copy each page in pencil, and number the copies
    - send the originals to the archive, with a note
    - keep the oilcloth, which may be older than they are.
  Chinese list: |-
    1、把账簿从阁楼上搬下来，放在通风的地方晾干
    2、用铅笔把每一页都抄写一遍，并且编好页码号
    3、把原件连同一份说明一起，送到县里的档案馆
    4、包账簿的油布也要留下来，它可能更加古老些
    5、最后把阁楼打扫干净，再把钥匙还给房主人。
  table: |-
    north light, fog in the morning      12     14
    south light, fog in the evening      10      9
    harbour light, fog all the day.       3      5
    river light, no fog was noted.        0      0
