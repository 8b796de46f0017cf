"""Example sentences for each kind of entry."""

CUES = {
    "pinned": "接口必须鉴权|日志不能包含手机号|要求所有提交都经过评审|强制使用 HTTPS|禁止明文密码|务必保持向后兼容"
    "|严格要求代码经过评审|金鑰嚴禁寫進程式碼|以后都用中文回复|Tokens must expire|Never store card numbers"
    "|Always run the linter|Code review is required|Plain HTTP is forbidden|No passwords in fixtures"
    "|From now on, keep functions short|**Tokens must expire**|**禁止明文密码**",
    "decision": "决定使用 Rust|最终选择 Caddy|我们将采用蓝绿部署|确定方案为双写|敲定用 gRPC|決定使用 Rust|缓存就用 Valkey"
    "|We decided to use Rust|We chose Caddy|Let's go with gRPC|We will use blue-green deploys|We settled on Valkey"
    "|Resolution: no Windows build|结论：不做桌面版",
    "todo": "需要补上重试|应该补上测试|计划重写解析器|待补充接口文档|要把超时调大|把按钮挪到左边|需要補上重試|能不能加个搜索框？"
    "|等评审通过了再发布|周五前必须提交预算|We need to add retries|We should add tests|I plan to rewrite the parser"
    "|Move the button left|Could you add a search box?|Please send the invoice|I will call the supplier"
    "|Noor to book the room|The budget must be sent by Friday|Add a risk column to the report"
    "|Could you whitewash the cellar?|I will dovetail the drawers|It would be great if you could check the totals"
    "|Would it be possible to get the totals?|I'd like to get the export finished|Noor has agreed to write the guide"
    "|确认缓存是否生效|需要确定一个验收流程|王秋实整理果园台账",
    "doing": "正在迁移数据库|数据迁移进行中|支付还在联调|正在遷移資料庫|I'm migrating the database|The migration is in progress"
    "|The importer is mostly done|The roof is being rethatched|正在排查为什么导出会超时|Frost alerts - in progress",
    "done": "完成了登录页|实现了断点续传|修复了内存泄漏|上线了新版首页|乱码问题已解决|网关已部署|2.0 已发布|搞定了证书|修復了記憶體洩漏"
    "|脚本跑通了|新增了风险评分|Completed the login page|We implemented resumable uploads|Fixed the memory leak"
    "|The gateway is deployed|Renamed the config module|We have regrouted the cellar|Frost alerts - done"
    "|Frost alerts: DONE|称重模块（已完成）|已和果农确认交期|地基浇筑完毕",
    "risk": "单机部署有宕机风险|并发写入可能导致死锁|担心预算不够|潜在问题是时区|擔心預算不夠|万一证书过期，服务就断了"
    "|There is a risk of data loss|Concurrent writes may cause deadlocks|I'm worried about the budget"
    "|If the disk fills up, we will lose orders",
    "assumption": "假设流量不会翻倍|前提是供应商按时交货|排期基于三人全职的假设|上线时间依赖于审核进度|期望日活在一万以内|假設流量不會翻倍"
    "|We assume that traffic stays flat|Assuming the vendor delivers, we are fine|The launch depends on the audit",
    "needs_confirmation": "可能需要换数据库|也许应该重写解析器|大概要升级依赖|似乎已解决|建议使用 Redis|考虑引入队列|或许必须加锁|建議使用 Redis"
    "|Maybe we should rewrite the parser|Perhaps tokens must expire|I suggest using Redis|Consider adding a queue"
    "|We might need to upgrade|What about caching per region?|The leak is probably fixed"
    "|根据建议也许必须加锁|最好按他的建议改成分页",
    "-": "应该没问题|主要讨论了摘要页|升级以后不能登录了|这个能不能用|先别写代码|不需要迁移数据|是否完成了压测？|还没有决定用哪个"
    "|以前的系统必须每天重启|报错说字段不能为空|The page should load now|I can't log in since Monday|Don't write code yet"
    "|Should we drop the fax gateway?|No need to migrate the logs|Rows are sorted based on date|It's probably the cache"
    "|We haven't decided on a vendor|The leak is not fixed|There is no risk of data loss|It says the id must be a string"
    "|You must be joking|I will miss the old parser|We have noticed the drift|Fixed costs are low"
    "|It would have been fixed by now|We almost decided to use Mongo|He asked whether we must use TLS"
    "|缓存是否生效|差点决定用 Mongo|不是必须用 TLS|用户只需执行命令|已经提交过的内容还能找到",
}
