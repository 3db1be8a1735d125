"""ComponentResources on Azure. They translate a plan and decide nothing."""
