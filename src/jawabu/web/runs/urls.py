from django.urls import path

from jawabu.web.runs import views

app_name = "runs"
urlpatterns = [
    path("", views.run_list, name="list"),
    path("results/", views.run_page, name="run"),
    path("report/", views.report, name="report"),
    path("compare/", views.compare, name="compare"),
]
