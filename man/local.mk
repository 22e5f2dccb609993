dist_man_MANS += man/errand-agent.5 man/errand-config.5
dist_man_MANS += man/errand-driver.5
dist_man_MANS += man/errand-spool.5
dist_man_MANS += man/errand.1
dist_man_MANS += man/errand-parents.7
