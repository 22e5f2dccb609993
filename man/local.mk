dist_man_MANS += \
	man/errand-access.7 \
	man/errand-agent.5 \
	man/errand-config.5 \
	man/errand-driver.5 \
	man/errand-editors.7 \
	man/errand-mcp.7 \
	man/errand-parents.7 \
	man/errand-speed.7 \
	man/errand-spool.5 \
	man/errand-tutorial.7 \
	man/errand-worktrees.7 \
	man/errand.1
